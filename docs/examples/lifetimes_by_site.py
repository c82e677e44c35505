"""Plots how long objects live, for the sites that allocate most and those whose objects survive most.

heapreel record -o h2.reel --sample-interval 16k -- java -Xmn8m @build/datasets/workloads/h2.args 0.1
python docs/examples/lifetimes_by_site.py h2.reel lifetimes.png
"""

import argparse

from matplotlib.figure import Figure

import heapreel

parser = argparse.ArgumentParser(description="Plots survival curves by allocation site.")
parser.add_argument("trace")
parser.add_argument("plot", help="a .png, .svg or .pdf file")
arguments = parser.parse_args()

sites = heapreel.open(arguments.trace).lifetimes(by="site").to_pandas()

figure = Figure(figsize=(11, 8), layout="constrained")
rankings = {"bytes": "allocate most", "survived_bytes": "leave most survivors"}
for axes, (measure, title) in zip(figure.subplots(2), rankings.items(), strict=True):
    for site in sites.nlargest(6, measure).itertuples():
        ages = [step["age"] for step in site.survival]
        shares = [step["percent_of_bytes"] for step in site.survival]
        # Matplotlib reads text between dollar signs as a formula, and nested classes have them.
        label = f"{site.site}, {site.bytes / 2**20:,.1f} MiB".replace("$", r"\$")
        axes.step(ages, shares, where="post", label=label)
    axes.set(title=f"The sites that {title}", xlabel="Age in collections", ylabel="Bytes that reach it, %")
    axes.legend(fontsize="small", loc="upper left", bbox_to_anchor=(1, 1))
figure.savefig(arguments.plot)
