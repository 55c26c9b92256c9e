"""Use cases, and the services that wire them to infrastructure and extensions."""
