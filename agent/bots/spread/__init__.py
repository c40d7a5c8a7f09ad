"""Spreads the bots' indexes over a cluster's nodes, so that none must hold them all."""
