"""What a server tells its operator: metrics and logs."""
