"""Reading websites: a bounded crawl, and keeping a bot's knowledge equal to a site."""
