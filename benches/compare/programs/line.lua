print("clear")
