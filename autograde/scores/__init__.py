"""What a class's record means today: lateness, standings, and settling them into the gradebook."""
