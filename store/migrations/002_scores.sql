-- A quality from 0 to 1, or NULL if none was given.
ALTER TABLE labels ADD COLUMN score REAL;
ALTER TABLE sheet_rows ADD COLUMN score REAL;
