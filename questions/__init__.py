"""The question bank: items come in through `ingest`, pass `moderation`, and leave through `serving`."""
