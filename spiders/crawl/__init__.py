"""What runs inside the Scrapy process. Web and worker processes never import these modules."""
