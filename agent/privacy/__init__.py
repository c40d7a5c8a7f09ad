"""One customer's data: finding, exporting and erasing it, and the retention period."""
