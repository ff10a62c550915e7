#!/usr/bin/env python
from weblogmine.cli import main

if __name__ == "__main__":
    main()
