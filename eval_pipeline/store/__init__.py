"""The embedded server, connections, migrations and stored results."""
