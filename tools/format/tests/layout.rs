//! Untidy scripts beside what the formatter makes of them.

use railyard_format::{Language, format};
use railyard_source::SourceId;

fn laid_out(language: Language, text: &str) -> String {
    let once = format(language, SourceId(0), text.as_bytes(), None).unwrap();
    assert_eq!(format(language, SourceId(0), &once, None).unwrap(), once);
    String::from_utf8(once).unwrap()
}

#[test]
fn relay() {
    let text = r#"

from  "./stock" import Wagon,Car as C
enum Aspect{stop,clear=- 1}
class Siding  is Track{var cars=[ ];static let most=8
var length{get{return self.cars.count}set{ }}
operator[]=(i,v){self.cars[i]=v}
operator-(o){return - -o}


func add(car,at=-1){   // lined up
var n=at<0?cars?.count??0:at-1  // with this
switch n{case 0,1:return{"a":1,"b":[1...3]}
default:
if !full{ a();b() }
else{throw"full \( n /* kept */ )"}}}}
for i in 0 ..< 3{wagons.forEach((w)=>{
/* first */ print(w.default(- i),"""
      text
    """)

})}
let total = first +
second
announce("the train now standing at platform one is the delayed service", departure.destination(), [1, 2])
let isReady = signal.aspect == Aspect.clear && !platform.isOccupied && driver.hasToken && doors.areShut
"#;
    insta::assert_snapshot!(laid_out(Language::Relay, text));
}

#[test]
fn trainzscript() {
    let text = r#"include "a.gs" include "b.gs"
static class A isclass B,C
{
define int N=-1;int[ ] list=new int [ N ];
public void Go(int n){int i;for(i=0;i<n;++i)list[i]=i++ - -n;
if(n>1)if(n>2)
Go(( int )-1.5);
else
return;
else if(cast < B >(me).x)
{
// nothing yet
}
switch(n){case 1:{break;}case 2:n--;break;default:
}
wait( ){on "A","B",msg:inherited( n );continue;}
again:s=s[1,]+s[,2];goto again;}
};"#;
    insta::assert_snapshot!(laid_out(Language::TrainzScript, text));
}

#[test]
fn railscript() {
    let text = r#"PARAMS INT a,TRAIN t RETURNS INT
ALS a>- 1 EN !block [ "A" ] . occupied
DAN
# inside
LOG(a- -1)*2 WACHT 5
ANDERS VOOR ELK b IN block[ ] DOE LOG b EINDE EINDE
WANNEER a=1
TOTDAT a=2 DOE LOG "a condition that came to hold, after a long wait, for the train named " + t.name EINDE
RETURN a"#;
    insta::assert_snapshot!(laid_out(Language::RailScript, text));
}

#[test]
fn syntrax() {
    let text = "ls;rs  regular & chain\n\n\n[ s*2\n-- lane\n( l90   powerleft( 2 ) ) x 2 ] x3";
    insta::assert_snapshot!(laid_out(Language::Syntrax, text));
}

#[test]
fn a_comment_never_moves_up_to_where_it_would_choose_the_dialect() {
    assert_eq!(
        laid_out(Language::Syntrax, "\n\n-- dialect: shipped\nls"),
        "\n-- dialect: shipped\nls\n"
    );
}

#[test]
fn a_long_table_of_numbers_fills_its_lines() {
    let text = laid_out(Language::Relay, &format!("let a = [{}0]", "1000, ".repeat(159)));
    assert_eq!(text.lines().count(), 12);
    assert!(text.lines().all(|line| line.len() <= 100));
}

#[test]
fn an_empty_file_stays_empty() {
    for language in
        [Language::Relay, Language::TrainzScript, Language::RailScript, Language::Syntrax]
    {
        assert_eq!(laid_out(language, " \n"), "");
    }
}
