//! PROMPT. Compiled code asks, waits, and asks again for as long as the answer is a bad one.

use std::collections::BTreeMap;
use std::io::{BufRead, Read};
use std::sync::mpsc;

use railyard_layout::{Reading, Scalar, VariableId};
use railyard_namespace::{AnswerKind, Keyword};
use railyard_source::decode_text;
use railyard_vm::{Clock, Ctx, FiberId, Interrupt, Native, Outcome, Value};

use crate::operators::value_of;
use crate::{Scripts, numbered, text};

pub(crate) const NATIVES: &[Native] = &[
    Native::new("railscript.answerKind", "(int) -> int", answer_kind),
    Native::new("railscript.ask", "(int, text, int) -> null", ask),
    Native::new("railscript.answer", "(int) -> any", answer),
];

const CANCEL: &str = ":cancel";
const MAX_ANSWER_BYTES: u64 = 64 << 10;

/// Nothing, once the answers have run out. An error is the cause in words.
type Line = Result<Option<String>, String>;

#[derive(Default)]
pub(crate) struct Answers {
    /// How many of the scenario's have been used.
    taken: usize,
    /// For each fiber that has asked, its answer once that is known.
    asked: BTreeMap<FiberId, Option<Line>>,
    input: Option<Box<dyn BufRead + Send>>,
    /// On the real clock, a thread reads a line for each fiber that is sent to it.
    reader: Option<mpsc::Sender<FiberId>>,
    unread: usize,
}

/// `(variable) -> kind of answer`
fn answer_kind<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let scripts = Scripts::of(ctx)?;
    let id: VariableId = scripts.id_in(ctx, args[0])?;
    let layout = &scripts.railway.railway(ctx).layout;
    let mut refuse = |cause| {
        Err(ctx.error(format!(
            "PROMPT cannot fill in variable '{}', because it {cause}",
            layout.name(id)
        )))
    };
    let kind = match layout.variables[id].first_value {
        _ if layout.variables[id].read_only => return refuse("is read-only"),
        Scalar::Decimal(_) => return refuse("holds a DECIMAL"),
        Scalar::Int(_) => AnswerKind::Int,
        Scalar::Text(_) => AnswerKind::Text,
        Scalar::Boolean(_) => AnswerKind::Boolean,
    };
    Ok(Value::int(kind as i32))
}

/// `(quote, question, kind of answer)`: suspends until the answer arrives.
fn ask<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let (scripts, kind) = (Scripts::of(ctx)?, numbered(ctx, args[2], AnswerKind::from_number)?);
    if ctx.waiting_bar().is_some() {
        return Err(ctx.suspend());
    }
    let (fiber, question) = (scripts.pause_at(ctx, args[0])?, text(args[1]));
    ctx.pay_for_bytes(question.len())?;
    ctx.flush_output()?;
    (scripts.options.note)(&format!("{question} ({})", kind.hint()));

    let answers = &mut *scripts.answers.borrow_mut();
    let (line, delay) = if scripts.railway.options.has_scenario {
        let railway = scripts.railway.railway(ctx);
        let next = railway.scenario().answers.get(answers.taken);
        answers.taken += 1;
        (Ok(next.map(|answer| answer.text.clone())), next.map_or(0, |answer| answer.after))
    } else if ctx.clock() == Clock::Virtual {
        (read_line(answers.input.get_or_insert_with(&*scripts.options.input)), 0)
    } else {
        answers.request(ctx, fiber, &*scripts.options.input);
        return Err(ctx.suspend());
    };
    answers.asked.insert(fiber, Some(line));
    Err(ctx.sleep(delay))
}

/// `(kind of answer) -> its value, or null for a bad one`. Cancelling ends the fiber.
fn answer<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let (scripts, kind) = (Scripts::of(ctx)?, numbered(ctx, args[0], AnswerKind::from_number)?);
    let fiber = scripts.current_fiber(ctx)?;
    let line = scripts.answers.borrow_mut().asked.remove(&fiber).flatten().unwrap_or(Ok(None));
    match line.map_err(|cause| ctx.error(format!("cannot read the answer: {cause}")))? {
        Some(line) if line != CANCEL => value_of(ctx, parse(&line, kind).unwrap_or(Reading::Null)),
        _ => ctx.kill(fiber).map(|()| Value::NULL),
    }
}

fn parse(line: &str, kind: AnswerKind) -> Option<Reading<'_>> {
    match kind {
        AnswerKind::Confirmation | AnswerKind::Text => Some(Reading::Text(line)),
        AnswerKind::Int => line.trim().parse().ok().map(Reading::Int),
        AnswerKind::Boolean => match Keyword::named(line.trim())? {
            Keyword::True => Some(Reading::Boolean(true)),
            Keyword::False => Some(Reading::Boolean(false)),
            _ => None,
        },
    }
}

fn read_line(input: &mut impl BufRead) -> Line {
    let mut bytes = Vec::new();
    match input
        .take(MAX_ANSWER_BYTES)
        .read_until(b'\n', &mut bytes)
        .map_err(|cause| cause.to_string())? as u64
    {
        0 => return Ok(None),
        MAX_ANSWER_BYTES => {
            return Err(format!(
                "the line is longer than the limit of {} KiB",
                MAX_ANSWER_BYTES >> 10
            ));
        }
        _ => {}
    }
    let line = decode_text(&bytes).map_err(|_| "it is not UTF-8 text")?;
    Ok(Some(line.trim_end_matches(['\r', '\n']).to_owned()))
}

impl Answers {
    pub fn is_awaited_by(&self, fiber: FiberId) -> bool {
        self.asked.contains_key(&fiber)
    }

    pub fn forget(&mut self, fiber: FiberId) {
        self.asked.remove(&fiber);
    }

    fn request(
        &mut self,
        ctx: &mut Ctx,
        fiber: FiberId,
        open: impl FnOnce() -> Box<dyn BufRead + Send>,
    ) {
        let reader = self.reader.get_or_insert_with(|| {
            let ((requests, askers), mut input, events) =
                (mpsc::channel(), open(), ctx.event_sender());
            std::thread::spawn(move || {
                for fiber in askers {
                    let line = read_line(&mut input);
                    events.send(move |ctx| deliver(ctx, fiber, line));
                }
            });
            requests
        });
        reader.send(fiber).expect("the thread lasts as long as its sender");
        self.asked.insert(fiber, None);
        self.unread += 1;
        ctx.await_events(true);
    }
}

fn deliver(ctx: &mut Ctx, fiber: FiberId, line: Line) -> Result<(), Interrupt> {
    let scripts = Scripts::of(ctx)?;
    let answers = &mut *scripts.answers.borrow_mut();
    answers.unread -= 1;
    ctx.await_events(answers.unread > 0 || scripts.railway.options.is_connected);
    if let Some(answer) = answers.asked.get_mut(&fiber) {
        *answer = Some(line);
        ctx.wake(fiber, Value::NULL);
    }
    Ok(())
}
