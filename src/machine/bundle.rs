//! The natives through which scripts reach other languages, the host, and a bundle's assets.

use railyard_source::{BUNDLE_MODULE, FOREIGN_IMPORT, closest, decode_text};
use railyard_vm::{Ctx, Native, Outcome, Value};

use crate::program::Cargo;

const READ_ASSET: &str = "bundle.asset";

static NATIVES: [Native; 3] = [
    Native::new(FOREIGN_IMPORT, "(text) -> any", |ctx, args| {
        import(ctx, args[0].as_str().unwrap_or_default())
    }),
    Native::new("bundle:asset", "() -> any", |ctx, _| {
        Ok(ctx.export(READ_ASSET)?.unwrap_or(Value::NULL))
    }),
    Native::new(READ_ASSET, "(any) -> any", read_asset),
];

pub(super) fn install(ctx: &mut Ctx, cargo: &Cargo) {
    ctx.install(&NATIVES);
    ctx.provide(cargo.clone());
}

/// Names are looked up as the program runs, because languages may call each other in a circle.
pub(super) fn import<'h>(ctx: &mut Ctx<'h>, name: &str) -> Outcome<'h> {
    if let Some(getter) = ctx.export(name)? {
        return Err(ctx.tail_call(getter, &[]));
    }
    Err(ctx.error(match name.rsplit_once(':').unwrap_or((name, "")) {
        (BUNDLE_MODULE, member) => format!("'{BUNDLE_MODULE}' has only 'asset', and no '{member}'"),
        (module, member) => format!("nothing here provides '{member}' from '{module}'"),
    }))
}

fn read_asset<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let Some(name) = args[0].as_str() else {
        return Err(ctx.error(format!("an asset's name is text, not {}", ctx.describe(args[0]))));
    };
    let cargo = ctx.service::<Cargo>().expect("it was provided with these natives");
    let Some(asset) = cargo.assets().iter().find(|asset| asset.name == name) else {
        let near = closest(name, cargo.assets().iter().map(|asset| asset.name.as_str()));
        let hint = near.map(|near| format!("; did you mean '{near}'?")).unwrap_or_default();
        return Err(ctx.error(format!("the bundle has no asset named '{name}'{hint}")));
    };
    ctx.pay_for_bytes(asset.bytes.len())?;
    match decode_text(&asset.bytes) {
        Ok(text) => ctx.new_text(&text),
        Err(cause) => Err(ctx.error(format!("cannot read the asset '{name}': {cause}"))),
    }
}
