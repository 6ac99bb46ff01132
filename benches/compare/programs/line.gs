class Line { void main(void) { Interface.Print("clear"); } };
