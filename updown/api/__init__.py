"""The Python interface. `updown` exports it, and the command line is its client."""
