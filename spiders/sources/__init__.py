"""The built-in spiders. They know nothing of Django: they yield `QuestionItem`s."""
