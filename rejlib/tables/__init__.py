"""A reader's own files: a table in, and the answers out.

``files`` turns a file into cells, ``header`` cuts them into named columns, and
``features`` and ``labels`` turn those into X and y. ``numbers`` reads one cell, and
``decimals`` a whole column. ``reading`` joins the steps.
"""

from rejlib.tables.reading import read_table
from rejlib.tables.writing import write_table

__all__ = ["read_table", "write_table"]
