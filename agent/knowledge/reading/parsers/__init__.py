"""One module for each kind of file. Its `parse` takes a Source and yields blocks."""
