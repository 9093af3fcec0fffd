//! Pairs of bars, as SVG. Each pair has its own scale, on which the longer bar fills the width.

use crate::report::{Row, time};

const LEFT: f64 = 170.0;
const LONGEST: f64 = 460.0;
const PAIR_HEIGHT: usize = 52;
const TOP: usize = 50;
const TOOLS: [(&str, &str); 2] = [("connectflow", "#1a6fc4"), ("OpenTofu", "#8c959f")];

struct Pair<'a> {
    label: &'a str,
    values: [f64; 2],
    show: fn(f64) -> String,
}

pub fn svg(ours: &[Row], theirs: &[Row]) -> String {
    let times = ours.iter().filter_map(|row| {
        let other = theirs.iter().find(|other| other.work == row.work)?;
        Some(Pair {
            label: &row.work,
            values: [row.cost.seconds, other.cost.seconds],
            show: time,
        })
    });
    let peak = |rows: &[Row]| {
        let peaks = rows.iter().filter_map(|row| row.cost.peak_mib);
        peaks.fold(0.0, f64::max)
    };
    let memory = Pair {
        label: "Peak memory",
        values: [ours, theirs].map(peak),
        show: |mib| format!("{mib:.0} MiB"),
    };
    let pairs = times.chain([memory]).enumerate();
    let pairs: Vec<String> = pairs.map(|(index, pair)| pair.draw(index)).collect();
    let (height, pairs) = (TOP + pairs.len() * PAIR_HEIGHT, pairs.concat());
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="800" height="{height}" font-family="sans-serif" font-size="13">
<rect width="800" height="{height}" fill="#fff"/>
<text x="12" y="26" font-weight="bold">100 flows on the emulator, at Connect's quota. Shorter is better; each pair has its own scale.</text>
{pairs}</svg>
"##
    )
}

impl Pair<'_> {
    fn draw(&self, index: usize) -> String {
        let top = TOP + index * PAIR_HEIGHT;
        let mut svg = format!("<text x=\"12\" y=\"{}\">{}</text>\n", top + 23, self.label);
        for (line, (value, (tool, colour))) in self.values.into_iter().zip(TOOLS).enumerate() {
            let width = (LONGEST * value / self.values[0].max(self.values[1])).max(1.0);
            let (y, shown) = (top + line * 19, (self.show)(value));
            svg += &format!(
                "<rect x=\"{LEFT}\" y=\"{y}\" width=\"{width:.1}\" height=\"17\" fill=\"{colour}\"/>\n\
                 <text x=\"{:.1}\" y=\"{}\">{shown}, {tool}</text>\n",
                LEFT + width + 6.0,
                y + 13
            );
        }
        svg
    }
}
