"""The types and tables that runs and ledgers are saved as."""
