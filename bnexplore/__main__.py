from bnexplore.cli import main

main()
