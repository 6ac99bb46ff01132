// The worked examples of Trainz's operator reference, in its order.
class Reference isclass GameObject
{
  define int SOME_FLAG = 4;
  string seen = "";

  void P(string text) { Interface.Print(text); }
  void DoStuffWith(int n) { seen = seen + n; }

  void Indexing()
  {
    P(3 + 2 * 12 - 7);                                        // expect: 20
    P(((3 + 2) * 12) - 7);                                    // expect: 53
    int[] list = new int[3];
    list[list.size()] = 5;
    P(list.size() + " " + list[list.size() - 1]);             // expect: 4 5
    string s = "abcde";
    P(s[0, s.size()] + " " + s[,3] + " " + s[2,3] + " " + s[2,]); // expect: abcde abc c cde
    list[2,3] = null;
    P(list.size() + " " + list[2]);                           // expect: 3 5
    Vehicle vehicle;
    P(!true + " " + !vehicle);                                // expect: false true

    int n;
    for (n = 0; n < list.size(); n++) DoStuffWith(n);
    n = list.size() - 1;
    while (n >= 0) { DoStuffWith(n); n--; }
    P(seen + " " + +n + " " + -n);                            // expect: 012210 -1 1
  }

  void Casts()
  {
    P((bool) 0 + " " + (bool) 0.0 + " " + (bool) 7);          // expect: false false true
    P((int) 5.0 + " " + (int) true);                          // expect: 5 1
    P(((float) 100 == 100.0) + " " + ((float) false == 0.0)); // expect: true true
    P((string) 1 + " " + (string) 0.99 + " " + (string) false); // expect: 1 0.99 false
    Message msg = new Message();
    msg.src = me;
    Vehicle vehicle = cast<Vehicle>msg.src;
    MeshObject meshObject;
    P((vehicle == null) + " " + (cast<GameObject>meshObject == null)); // expect: true true
    meshObject = new MyScript();
    P(cast<GameObject>meshObject == meshObject);              // expect: true

    string s = "abcde";
    int[] numbers = new int[5];
    int[] moreNumbers;
    moreNumbers.copy(numbers);
    numbers[0] = 1;
    P(s.size() + " " + numbers.size() + " " + moreNumbers.size() + " " + moreNumbers[0]); // expect: 5 5 5 0
    TrackLoadInfo info = new TrackLoadInfo();
    P(info.isclass(TrackLoadInfo));                           // expect: true
  }

  void Numbers()
  {
    P(2 * 5 + " " + (2 * 5.0 == 10.0));                       // expect: 10 true
    P(10 / 5 + " " + (10 / 5.0 == 2.0) + " " + 10 / 6);       // expect: 2 true 1
    P(5 % 2 + " " + 105 % 50 + " " + 105 % 100);              // expect: 1 5 5
    P((1 + 1) + " " + (1 + 1.0 == 2.0));                      // expect: 2 true
    P((2 - 1) + " " + (2 - 1.0 == 1.0));                      // expect: 1 true
    P((8 << 1) + " " + (8 << 2) + " " + (8 >> 1) + " " + (9 >> 2)); // expect: 16 32 4 2
    P((1 < 2) + " " + (false < false) + " " + ("abc" < "def"));     // expect: true false true
    P((1 <= 2) + " " + (false <= false) + " " + ("abc" <= "def"));  // expect: true true true
    P((1 > 2) + " " + (true > false) + " " + ("abc" > "def"));      // expect: false true false
    P((1 >= 2) + " " + (true >= true) + " " + ("abc" >= "def"));    // expect: false true false
    int a = 0;
    int b = 0;
    P((a == b) + " " + (a != b));                             // expect: true false
    P((15 & 23) + " " + (15 ^ 23) + " " + (15 | 23));         // expect: 7 24 31
    P((~0x3D & 0xFF) == 0xC2 and (~0x84 & 0xFF) == 0x7B);     // expect: true
    P(~0 + " " + ~255 + " " + ~5);                            // expect: -1 -256 -6
    int flags = 7;
    flags &= ~SOME_FLAG;
    P(flags);                                                 // expect: 3
  }

  thread void main(void)
  {
    Indexing();
    Casts();
    Numbers();
    Message msg = new Message();
    msg.minor = "Leave";
    bool doorsOpen = false;
    P(msg.minor == "Enter" and doorsOpen);                    // expect: false
    P(msg.minor == "Enter" or doorsOpen);                     // expect: false
    P((msg.minor == "Enter" and doorsOpen) or (msg.minor == "Leave" and !doorsOpen)); // expect: true
  }
};

class MyScript isclass Vehicle { };
