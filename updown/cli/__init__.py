"""The command line. A command's module is imported only when called, so that --help is quick."""
