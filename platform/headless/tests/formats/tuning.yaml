lives: 5
