"""Market data files, read as people export them.

files, text, workbook, parquet    a path to cells          headers, sheet   where the table is
vendors, layout, price_layout     what each column is      numbers          cells to floats
stamps, orders, dates             cells to dates           rows, filling    order and repeats
periods, bar_dates                what a date marks        price_checks     doubtful prices
prices, tables, series, vintages  clean data and notes     assets           the whole way through
ticks, corporate_actions          faulty closes, and what a file marks beside its closes
reshaping                         one date on each row     limits, sheet_sizes   what is too large
"""

from updown.data.reading.assets import Reading, read_assets
from updown.data.reading.series import read_series
from updown.data.reading.vintages import VintageFile

__all__ = ["Reading", "VintageFile", "read_assets", "read_series"]
