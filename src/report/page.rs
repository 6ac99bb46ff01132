//! The report as one HTML page that needs no other file and runs no script.

use std::fmt::{self, Display, Formatter};

use html_escape::{encode_double_quoted_attribute as attribute, encode_text as text};
use railyard_layout::{BlockId, ClockTime, Holding, Millis, Table};

use super::{Kind, Recording};

/// The chart is wide enough, in pixels, for a usual stay in a block to show its train's name.
const USUAL_STAY_WIDTH: u64 = 64;
const CHART_WIDTHS: (u64, u64) = (720, 200_000);
const TICK_SPACING: u64 = 90;

pub(super) struct Page<'a> {
    pub recording: &'a Recording,
    /// Why the run failed, if it did.
    pub failure: Option<&'a str>,
}

impl Display for Page<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (title, end) = (text(&self.recording.title), ClockTime(self.recording.now));
        writeln!(f, "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">")?;
        writeln!(f, "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">")?;
        writeln!(f, "<title>{title}</title>\n<style>\n{}", include_str!("page.css"))?;
        for train in self.recording.trains.ids() {
            // The golden angle keeps neighbours in the list far apart in hue.
            writeln!(f, ".t{} {{ --hue: {} }}", train.0, (250 + u64::from(train.0) * 137) % 360)?;
        }
        writeln!(f, "</style>\n<h1>{title}</h1>")?;
        match self.failure {
            Some(cause) => {
                writeln!(f, "<p class=\"error\">The run failed at {end}: {}</p>", text(cause))?
            }
            None => writeln!(f, "<p>The run ended at {end}.</p>")?,
        }
        self.chart(f)?;
        self.log(f)
    }
}

impl Page<'_> {
    fn chart(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "<h2>Which train held which block</h2>")?;
        if self.recording.history.holdings().is_empty() {
            return writeln!(f, "<p>No train was on the track.</p>");
        }
        write!(f, "<p class=\"key\">")?;
        for train in self.recording.trains.ids() {
            write!(
                f,
                "<span class=\"t{}\">{}</span> ",
                train.0,
                text(&self.recording.trains[train])
            )?;
        }
        writeln!(
            f,
            "</p>\n<p>A full bar is a train in a block. A thin one is a block reserved for it.</p>"
        )?;
        let width = self.width();
        writeln!(
            f,
            "<div class=\"scroll\" tabindex=\"0\"><div class=\"chart\" style=\"--width: {width}px\">"
        )?;
        self.axis(f, width)?;
        let mut rows: Table<BlockId, Vec<&Holding>> = self.recording.blocks.map(|_| Vec::new());
        self.recording
            .history
            .holdings()
            .iter()
            .for_each(|holding| rows[holding.block].push(holding));
        for (block, holdings) in rows.iter() {
            let name = &self.recording.blocks[block];
            write!(f, "<div><b title=\"{}\">{}</b><p>", attribute(name), text(name))?;
            holdings.iter().try_for_each(|holding| self.bar(f, holding))?;
            writeln!(f, "</p></div>")?;
        }
        writeln!(f, "</div></div>")
    }

    fn width(&self) -> u64 {
        let stays = self.recording.history.holdings().iter().filter(|holding| holding.is_inside);
        let mut stays: Vec<_> = stays.map(|holding| self.until(holding) - holding.from).collect();
        stays.sort_unstable();
        let usual = stays.get(stays.len() / 2).map_or(self.recording.now, |&stay| stay).max(1);
        (self.recording.now / usual)
            .saturating_mul(USUAL_STAY_WIDTH)
            .clamp(CHART_WIDTHS.0, CHART_WIDTHS.1)
    }

    fn axis(&self, f: &mut Formatter, width: u64) -> fmt::Result {
        let least = (self.recording.now / (width / TICK_SPACING)).div_ceil(1000).max(1);
        let round = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800]
            .into_iter()
            .find(|&step| step >= least);
        let step = round.unwrap_or(least.next_multiple_of(3600)) * 1000;
        write!(f, "<div class=\"axis\"><b>Time</b><p>")?;
        for time in (0..=self.recording.now / step).map(|tick| tick * step) {
            write!(
                f,
                "<time style=\"left:{:.4}%\">{:#}</time>",
                self.percent(time),
                ClockTime(time)
            )?;
        }
        writeln!(f, "</p></div>")
    }

    fn bar(&self, f: &mut Formatter, holding: &Holding) -> fmt::Result {
        let (from, until) = (holding.from, self.until(holding));
        if from == until && holding.until.is_some() {
            return Ok(());
        }
        let (left, width) = (
            self.percent(from),
            if self.recording.now == 0 { 100.0 } else { self.percent(until - from) },
        );
        let name = self.recording.trains[holding.train].as_str();
        let (tag, state, label) =
            if holding.is_inside { ("i", "inside", name) } else { ("u", "reserved", "") };
        write!(
            f,
            "<{tag} class=\"t{}\" style=\"left:{left:.4}%;width:{width:.4}%\"",
            holding.train.0
        )?;
        let (from, until) = (ClockTime(from), ClockTime(until));
        write!(
            f,
            " title=\"{}: {state}, {from} to {until}\">{}</{tag}>",
            attribute(name),
            text(label)
        )
    }

    fn log(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "<h2>Log</h2>")?;
        let Recording { log, dropped, .. } = self.recording;
        if log.is_empty() {
            return writeln!(f, "<p>Nothing was logged.</p>");
        }
        if *dropped > 0 {
            writeln!(
                f,
                "<p>These are the last {} lines. {dropped} earlier ones are left out.</p>",
                log.len()
            )?;
        }
        writeln!(
            f,
            "<label><input type=\"checkbox\" id=\"commands\" checked> Show commands to the railway</label>"
        )?;
        writeln!(f, "<table>\n<tr><th>Time<th>Kind<th>Text")?;
        for line in log {
            let kind = match line.kind {
                Kind::Output => "output",
                Kind::Note => "note",
                Kind::Command => "command",
                Kind::Warning => "warning",
                Kind::Error => "error",
            };
            writeln!(
                f,
                "<tr class=\"{kind}\"><td>{}<td>{kind}<td>{}",
                ClockTime(line.time),
                text(&line.text)
            )?;
        }
        writeln!(f, "</table>")
    }

    fn until(&self, holding: &Holding) -> Millis {
        holding.until.unwrap_or(self.recording.now).max(holding.from)
    }

    fn percent(&self, time: Millis) -> f64 {
        100.0 * time as f64 / self.recording.now.max(1) as f64
    }
}
