"""Reading suites, questions, documents and recordings from files."""
