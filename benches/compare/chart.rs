//! Results as an SVG chart: a bar for each peer's time over ours, on a logarithmic axis.

use crate::peers::Peer;
use crate::worker::Outcome;
use crate::{Row, table};

const WIDTH: f64 = 800.0;
const PLOT_LEFT: f64 = 290.0;
const PLOT_RIGHT: f64 = WIDTH - 50.0;
const PLOT_TOP: f64 = 84.0;
const BAR: f64 = 15.0;
const GROUP_GAP: f64 = 10.0;
const SLOWER: &str = "#2b6cb0";
const FASTER: &str = "#dd6b20";
const FAINT: &str = "#57606a";

struct Bar {
    peer: Peer,
    /// For a peer that did not finish, what stopped it.
    ratio: Result<f64, String>,
}

fn bars(row: &Row) -> Vec<Bar> {
    let ran = |(peer, outcome): &&(Peer, Outcome)| *peer != Peer::Sequential && !matches!(outcome, Outcome::Skipped(_));
    let bar = |(peer, outcome): &(Peer, Outcome)| Bar {
        peer: *peer,
        ratio: table::ratio(outcome, &row.ours).ok_or_else(|| table::progress(outcome)),
    };
    row.peers.iter().filter(ran).map(bar).collect()
}

pub fn svg(rows: &[Row]) -> String {
    let rows = rows.iter().filter(|row| !row.name.ends_with("/depth-first"));
    let groups: Vec<_> = rows.map(|row| (row, bars(row))).filter(|(_, bars)| !bars.is_empty()).collect();
    let decades = groups.iter().flat_map(|(_, bars)| bars).flat_map(|bar| &bar.ratio).map(|ratio| ratio.log10());
    let low = decades.clone().fold(0.0, f64::min);
    let high = decades.fold(1.0, f64::max);
    let x = |decade: f64| PLOT_LEFT + (decade - low) / (high - low) * (PLOT_RIGHT - PLOT_LEFT);

    let mut body = String::new();
    let mut y = PLOT_TOP;
    for (row, bars) in &groups {
        body += &line((16.0, y), (WIDTH - 16.0, y), "#d8dee4");
        y += GROUP_GAP / 2.0;
        body += &text((16.0, y + 11.0), r#"font-weight="bold""#, row.name);
        if let Outcome::Timed { seconds, .. } = row.ours {
            let ours = format!("kanren: {}", table::time(seconds));
            body += &text((16.0, y + 11.0 + BAR), &format!(r#"fill="{FAINT}""#), &ours);
        }
        for bar in bars {
            body += &text((PLOT_LEFT - 10.0, y + 11.0), r#"text-anchor="end""#, bar.peer.name());
            body += &match &bar.ratio {
                Ok(ratio) => draw_bar(*ratio, x(0.0), x(ratio.log10()), y),
                Err(why) => text((x(0.0) + 5.0, y + 11.0), &format!(r#"fill="{FAINT}""#), why),
            };
            y += BAR;
        }
        y += GROUP_GAP / 2.0;
    }

    let mut axis = String::new();
    for decade in low.ceil() as i32..=high.floor() as i32 {
        let at = x(decade.into());
        axis += &line((at, PLOT_TOP - 4.0), (at, y), if decade == 0 { FAINT } else { "#eaeef2" });
        let label = format!("{}x", 10_f64.powi(decade));
        axis += &text((at, PLOT_TOP - 9.0), &format!(r#"text-anchor="middle" fill="{FAINT}""#), &label);
    }

    let title = "Each peer's time over kanren's";
    let key = "Blue, to the right: kanren is faster. Orange, to the left: the peer is. The scale is logarithmic.";
    let heading = text((16.0, 28.0), r#"font-size="17" font-weight="bold""#, title)
        + &text((16.0, 48.0), &format!(r#"fill="{FAINT}""#), key);
    let height = y + 12.0;
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}"
  role="img" font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#1f2328">
<title>{title}</title>
<rect width="100%" height="100%" fill="white"/>
{heading}{axis}{body}</svg>
"##
    )
}

fn draw_bar(ratio: f64, origin: f64, end: f64, y: f64) -> String {
    let fill = if ratio >= 1.0 { SLOWER } else { FASTER };
    let (left, right) = (origin.min(end), origin.max(end));
    let (width, top, height) = (right - left, y + 1.5, BAR - 3.0);
    format!("<rect x=\"{left:.1}\" y=\"{top}\" width=\"{width:.1}\" height=\"{height}\" fill=\"{fill}\"/>\n")
        + &text((right + 5.0, y + 11.0), r#"font-size="11""#, &format!("{}x", table::figure(ratio)))
}

fn line((x1, y1): (f64, f64), (x2, y2): (f64, f64), stroke: &str) -> String {
    format!("<line x1=\"{x1:.1}\" y1=\"{y1}\" x2=\"{x2:.1}\" y2=\"{y2}\" stroke=\"{stroke}\"/>\n")
}

fn text((x, y): (f64, f64), attributes: &str, content: &str) -> String {
    let content = content.replace('&', "&amp;").replace('<', "&lt;");
    format!("<text x=\"{x:.1}\" y=\"{y}\" {attributes}>{content}</text>\n")
}
