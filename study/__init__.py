"""Settings, the run from files to record, the run store, the ledger and verification."""
