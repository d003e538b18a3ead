"""Vault's art, as code. All positions are the game's: Y is up, and the player sets off toward -Z."""
