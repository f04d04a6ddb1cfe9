"""All that is settled before any fit: inputs, their history, calendars and records of calls."""
