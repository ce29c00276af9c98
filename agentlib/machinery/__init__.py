"""What works behind the lessons. No lesson imports it."""
