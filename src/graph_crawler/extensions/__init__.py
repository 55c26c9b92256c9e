"""The built-in plugins and middleware. They use only the contracts that a user's own would."""
