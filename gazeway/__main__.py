from gazeway.cli import main

main()
