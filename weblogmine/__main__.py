from weblogmine.cli import main

main()
