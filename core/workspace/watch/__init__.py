"""Speaking up unasked.

sources    which live sources have gone stale
baselines  what each live source showed about a week ago
bulletin   all that holds now, and what of it is news
webhook    posting one message
posting    telling each piece of news once, and the digest
"""
