"""Accounts, memberships and tokens, and who may reach what."""
