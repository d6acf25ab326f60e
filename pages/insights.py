from pages.parts.navigation import enter

enter()
