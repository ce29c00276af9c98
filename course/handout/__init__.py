"""What goes out to students, in a copy or a site."""
