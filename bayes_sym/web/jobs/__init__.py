"""The work behind each endpoint. A job runs in a worker process, and returns a JSON object."""
