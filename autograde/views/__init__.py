"""What is written for people: screens, sheets, feedback and reports. A view reads the record, and never changes it."""
