"""Every number format, sentence, table and colour that the PDF and the dashboard share.

Each function takes parts of a saved run and returns plain text, a `Table` or a `Caption`. Nothing
here is escaped or laid out: that is the job of whoever shows it.
"""
