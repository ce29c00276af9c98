"""The built editions. Installed as the package `course_notebooks`."""
