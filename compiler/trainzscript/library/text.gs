// Numbers, strings and markup.

final static class Math
{
  public define float PI = 3.14159265;

  public native float Sqrt(float value);

  public int Rand(int low, int high) { return $Random.Int(low, high); }
  public float Rand(float low, float high) { return $Random.Float(low, high); }

  public int Abs(int value) { if (value < 0) return -value; return value; }
  public int Min(int a, int b) { if (a < b) return a; return b; }
  public int Max(int a, int b) { if (a > b) return a; return b; }
  public float Fabs(float value) { if (value <= 0) return 0 - value; return value; }
  public float Fmin(float a, float b) { if (a < b) return a; return b; }
  public float Fmax(float a, float b) { if (a > b) return a; return b; }
};

static class $Random
{
  native int Int(int low, int high);
  native float Float(float low, float high);
};

final static class Str
{
  public native void TrimLeft(string text, string set);
  public native void TrimRight(string text, string set);
  public native void Left(string text, int count);
  public native void Right(string text, int count);
  public native void Mid(string text, int first, int count);
  public native void ToUpper(string text);
  public native void ToLower(string text);
  public native int ToInt(string text);
  public native float ToFloat(string text);
  public native int UnpackInt(string text);
  public native float UnpackFloat(string text);
  public native string UnpackString(string text);
  public native string[] Tokens(string text, string set);
  public native int Find(string text, string part, int from);
  public string CloneString(string text) { return "" + text; }
};

static class TrainUtil
{
  $unknown AreInTrain, CompareStrLists, CreateTrainFromSoup, DoCoupleUp, DoDecouple,
    FormatFloatAsString, IsInTrain, IsInTrigger, IsPartTrainInTrigger, IsTrainInTrigger, RandBool,
    RunTurnTable, StrSubst, WaitUntilHas;

  public native bool HasPrefix(string text, string prefix);
  public native bool HasSufix(string text, string suffix);
  public native string GetUpTo(string text, string set);
  public native string GetAfter(string text, string set);

  public bool AlreadyThereStr(string[] list, string text)
  {
    int i;
    for (i = 0; list and i < list.size(); i++)
      if (list[i] == text)
        return true;
    return false;
  }
};

game class HTMLBuffer isclass GSObject
{
  $unknown ConvertToPlainText, LoadHTMLFile;

  string $text = "";

  public void Print(string text) { $Core.Append($text, text); }
  public void Escape(string text) { $Core.Append($text, $Html.Escape(text)); }
  public void Clear() { $text = ""; }
  public bool IsEmpty() { return $text.size() == 0; }
  public string AsString() { return "" + $text; }
};

static class HTMLBufferStatic
{
  public HTMLBuffer Construct() { return new HTMLBuffer(); }
};

static class $Html
{
  native string Escape(string text);

  string Tag(string name, string extra)
  {
    if (extra == "")
      return "<" + name + ">";
    return "<" + name + " " + extra + ">";
  }

  string Link(string link, string tooltip, string extra)
  {
    string tag = "a href=\"" + $Html.Escape(link) + "\"";
    if (tooltip != "")
      tag = tag + " tooltip=\"" + $Html.Escape(tooltip) + "\"";
    return $Html.Tag(tag, extra);
  }

  string Image(string source, bool isKuid, string size)
  {
    if (isKuid)
      return $Html.Tag("img kuid=\"" + $Html.Escape(source) + "\"", size);
    return $Html.Tag("img src=\"" + $Html.Escape(source) + "\"", size);
  }

  string Choice(string link, string mark, string blank, bool isSet)
  {
    if (isSet)
      return HTMLWindow.MakeLink(link, mark);
    return HTMLWindow.MakeLink(link, blank);
  }
};

static class HTMLWindow
{
  $unknown ConvertUnitsToValue, ConvertValueToUnits, EndBorder, EndFontColor, EndIndent,
    GetAssetTitleHTMLCode, GetCleanFloatString, GetCleanTimeString,
    GetCompleteIndustryViewDetailsHTMLCode, GetFloatAsTimeString, GetHoursFromFloat,
    GetHumanReadableNameFromTrackName, GetInputOutputPropertyHTMLCode, GetMinutesFromFloat,
    GetPercentBarCode, GetPercentHTMLCode, GetQueueRoundedPercent, GetReadableTime,
    GetSecondsFromFloat, GetTimeStringAsFloat, HelpButton, MakeFontColor, MakeFontColorBlack,
    MakeFontColorWhite, MakeFontSizeLarge, MakeFontSizeMedium, MakeFontSizeSmall, MakeFontSizeTiny,
    MakeSpacerCell, PadZerosOnFront, StartBorder, StartFontColor, StartFontColorBlack,
    StartFontColorWhite, StartIndent, StringToUnits, UnitsToString;

  public string StartTable() { return "<table>"; }
  public string StartRow() { return "<tr>"; }
  public string StartCell() { return "<td>"; }
  public string StartTable(string extra) { return $Html.Tag("table", extra); }
  public string StartRow(string extra) { return $Html.Tag("tr", extra); }
  public string StartCell(string extra) { return $Html.Tag("td", extra); }
  public string EndTable() { return "</table>"; }
  public string EndRow() { return "</tr>"; }
  public string EndCell() { return "</td>"; }

  public string MakeTable(string text) { return "<table>" + text + "</table>"; }
  public string MakeRow(string text) { return "<tr>" + text + "</tr>"; }
  public string MakeCell(string text) { return "<td>" + text + "</td>"; }
  public string MakeTable(string text, string extra) { return $Html.Tag("table", extra) + text + "</table>"; }
  public string MakeRow(string text, string extra) { return $Html.Tag("tr", extra) + text + "</tr>"; }
  public string MakeCell(string text, string extra) { return $Html.Tag("td", extra) + text + "</td>"; }
  public string MakeBold(string text) { return "<b>" + text + "</b>"; }
  public string MakeItalic(string text) { return "<i>" + text + "</i>"; }

  public string StartLink(string link) { return $Html.Link(link, "", ""); }
  public string StartLink(string link, string tooltip) { return $Html.Link(link, tooltip, ""); }
  public string EndLink() { return "</a>"; }
  public string MakeLink(string link, string text) { return $Html.Link(link, "", "") + text + "</a>"; }
  public string MakeLink(string link, string text, string tooltip) { return $Html.Link(link, tooltip, "") + text + "</a>"; }
  public string MakeLink(string link, string text, string tooltip, string extra) { return $Html.Link(link, tooltip, extra) + text + "</a>"; }

  public string CheckBox(string link, bool isSet) { return $Html.Choice(link, "[x]", "[ ]", isSet); }
  public string RadioButton(string link, bool isSet) { return $Html.Choice(link, "(x)", "( )", isSet); }

  public string MakeImage(string source) { return $Html.Image(source, false, ""); }
  public string MakeImage(string source, bool isKuid) { return $Html.Image(source, isKuid, ""); }
  public string MakeImage(string source, bool isKuid, int width) { return $Html.Image(source, isKuid, "width=" + width); }
  public string MakeImage(string source, bool isKuid, int width, int height) { return $Html.Image(source, isKuid, "width=" + width + " height=" + height); }
};
