"""What staff are helped by at the desk: drafts, lessons, canned replies and search."""
