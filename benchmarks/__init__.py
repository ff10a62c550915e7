from weblogmine.tuning import tune_process

# As the product's own processes do, before anything imports Polars.
tune_process()
