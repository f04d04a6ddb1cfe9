"""One module for each command. They are imported only when called, so that --help is quick."""
