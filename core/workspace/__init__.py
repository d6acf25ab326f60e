"""The application without its screens: what is shared and saved, who may see it, and what one visitor sees.

`Deployment` opens the `Workspace` that everyone shares. A `Visit` lays one person's uploads and settings over it, and
gives the `Board` that screens and commands show.
"""
