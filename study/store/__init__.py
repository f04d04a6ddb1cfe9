"""Reading and writing a folder of runs."""
