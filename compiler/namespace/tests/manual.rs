//! The manual's tables are this crate's. With `REWRITE` set, the tests bring them up to date.

use std::path::Path;

use railyard_namespace::{Cadence, Domain, Event, Keyword, Owner, Property, Symbol, Tongue};

#[test]
fn the_namespace_page_is_current() {
    let mut page = section("Every object", Owner::Every, "");
    for &domain in Domain::ALL {
        let functions = matches!(domain, Domain::Train | Domain::Locomotive);
        let more =
            if functions { "| `function[n]` | | | See [Functions](#functions). |\n" } else { "" };
        page += &section(domain.name(), Owner::Object(domain), more);
        let events: String = Event::of(domain)
            .map(|event| format!("| `{}` | {} |\n", event.name(), event.summary()))
            .collect();
        if !events.is_empty() {
            page += &format!("\n| event | fires when |\n| --- | --- |\n{events}");
        }
    }
    page += &section("Functions", Owner::Function, "\nThey are numbered from 0 to 28.\n");
    page += &section(
        "EVENT",
        Owner::Event,
        "\nAfter a LISTEN or a start by hand, the object is the script itself. RUN and CALL pass `event` on.\n",
    );
    let symbols: Vec<_> = Symbol::ALL.iter().map(|symbol| format!("`{symbol}`")).collect();
    page += &format!("\n## Enum values\n\n{}.\n", symbols.join(", "));
    assert_holds("namespace.md", "namespace", &page);
}

#[test]
fn the_keyword_table_is_current() {
    let mut table = "| English | Dutch | German | |\n| --- | --- | --- | --- |\n".to_owned();
    let (shared, translated): (Vec<Keyword>, _) =
        Keyword::ALL.iter().partition(|keyword| keyword.spellings().len() == 1);
    for keyword in translated {
        let [english, dutch] =
            [Tongue::English, Tongue::Dutch].map(|tongue| keyword.spelling(tongue));
        let german = keyword.spellings()[Tongue::German as usize..].join(", ");
        let note = if keyword.is_reserved() { "reserved" } else { "" };
        table += &format!("| {english} | {dutch} | {german} | {note} |\n");
    }
    let list = |reserved| {
        let words = shared.iter().filter(|keyword| keyword.is_reserved() == reserved);
        words.map(|keyword| keyword.spelling(Tongue::English)).collect::<Vec<_>>().join(", ")
    };
    table += &format!(
        "\nThe same in all three are the reserved {}, and\n{}.\n",
        list(true),
        list(false)
    );
    assert_holds("railscript.md", "keywords", &table);
}

fn section(title: &str, owner: Owner, more: &str) -> String {
    let mut text = format!(
        "\n## {title}\n\n| property | type | notes | meaning |\n| --- | --- | --- | --- |\n"
    );
    for info in
        Property::ALL.iter().map(|property| property.info()).filter(|info| info.owner == owner)
    {
        let notes = [
            (info.writable, "writable"),
            (info.optional, "may be NULL"),
            (info.cadence == Cadence::Pulse, "pulse"),
            (info.cadence == Cadence::Drifting, "drifts"),
        ];
        let notes: Vec<_> = notes.iter().filter(|note| note.0).map(|note| note.1).collect();
        text += &format!(
            "| `{}` | {} | {} | {} |\n",
            info.name,
            info.ty,
            notes.join(", "),
            info.summary
        );
    }
    text + more
}

fn assert_holds(page: &str, marker: &str, wanted: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs").join(page);
    let text = std::fs::read_to_string(&path).unwrap();
    let (open, close) = (format!("<!-- {marker} -->\n"), format!("<!-- /{marker} -->"));
    let (before, rest) = text.split_once(&open).unwrap();
    let (found, after) = rest.split_once(&close).unwrap();
    if std::env::var_os("REWRITE").is_some() {
        std::fs::write(&path, [before, &open, wanted, &close, after].concat()).unwrap();
    } else {
        assert_eq!(found, wanted, "{page} is out of date: run the tests with REWRITE=1");
    }
}
