"""A saved run becomes findings, then figures, a PDF, an HTML copy and a workbook."""
