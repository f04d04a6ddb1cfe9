"""Market data files, read as people export them.

files, text, workbook, parquet   a path to cells        sheet     where the table is
names, layout                    what each column is    numbers   cells to floats
stamps, orders, dates, periods   cells to trading dates rows      order and repeats
prices, tables, series           clean data and notes   assets    the whole way through
"""

from updown.data.reading.assets import Reading, read_assets
from updown.data.reading.series import VintageFile, read_series

__all__ = ["Reading", "VintageFile", "read_assets", "read_series"]
