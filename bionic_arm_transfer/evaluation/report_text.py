"""The fixed parts of the report's page: what each section means, and the style."""

ABOUT = {
    "Joints": (
        "The reference is the geometry of the smoothed markers, where they are all seen: it shows "
        "what the live chain loses, and not how well the markers stand for the bones. Trusted live "
        "angles are compared with it, and the bridge's commands and the arm with its target for "
        "this robot. Lag is the delay of best cross-correlation. A joint that is still has no R²."
    ),
    "Paths": (
        "Elbow and wrist from the shoulder, in the trunk's frame, with the robot's segments scaled "
        "to the person's. DTW is the mean-centred warping distance, summed over the frames and "
        "divided by their number. Peak latency is the mean delay of paired peaks, each timed at "
        "the middle of its top tenth."
    ),
    "Gaps": (
        "The arm does not follow frames that are not trusted. Errors are known only where the "
        "reference is, so for markers hidden with --hide and not for most natural gaps."
    ),
    "Limits": "What held the bridge's commands back, in a simulation at full speed.",
}

CSS = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1b2330; background: #fff;
       max-width: 1100px; margin: 2rem auto 4rem; padding: 0 1.2rem; }
h1 { margin: 0; font-size: 1.8rem; }
h2 { margin: 2.2rem 0 .3rem; font-size: 1.25rem; }
a { color: #0b63ce; text-decoration: none; }
img { width: 100%; margin-top: 1rem; }
.subject { margin: .1rem 0 1.2rem; font-size: 1.1rem; color: #566173; overflow-wrap: anywhere; }
.about { margin: 0 0 .9rem; font-size: .9rem; color: #566173; }
.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(11rem, 1fr)); gap: .7rem; }
.tiles div { padding: .7rem .9rem; border-radius: .5rem; background: #f1f4f9; color: #566173;
             font-size: .88rem; }
.tiles b { display: block; font-size: 1.8rem; color: #1b2330; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .1rem 1.2rem; margin: 1.2rem 0; }
dt { color: #566173; text-transform: capitalize; }
dd, li { margin: 0; overflow-wrap: anywhere; }
.tables { display: grid; grid-template-columns: repeat(auto-fit, minmax(19rem, 1fr));
          gap: 1rem 2rem; align-items: start; }
table { width: 100%; border-collapse: collapse; font-size: .9rem;
        font-variant-numeric: tabular-nums; }
th, td { padding: .22rem .4rem; text-align: right; border-bottom: 1px solid #e3e7ee; }
th { border-bottom: 2px solid #b4bcc8; vertical-align: bottom; }
th:first-child, td:first-child { text-align: left; overflow-wrap: break-word; }
.totals tr:nth-last-child(-n+2) { font-weight: 600; background: #f7f9fc; }
table + details { margin-top: 2rem; }
details { padding: .35rem 0; border-top: 1px solid #e3e7ee; }
details .about { display: none; }
details div[id] { scroll-margin-top: 3rem; }
summary { cursor: pointer; font-weight: 600; overflow-wrap: anywhere; }
.notes { font-size: .9rem; border: 0; }
.notes ul { margin: .3rem 0; }
"""
