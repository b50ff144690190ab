from textmine_spark.cli import main

main()
