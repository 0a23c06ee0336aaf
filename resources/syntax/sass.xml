<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE language>
<language name="NVIDIA SASS" section="Sources" version="1" kateversion="5.62" extensions="">
  <highlighting>
    <contexts>
      <context name="Code" attribute="Text" lineEndContext="#stay">
        <DetectSpaces/>
        <RegExpr String="[0-9a-f]{4,}(?= )" column="0" attribute="Address"/>
        <RegExpr String="@!?U?P\w+" attribute="Guard"/>
        <RegExpr String="(?:U?[RP](?:\d+|Z|T)|B\d+|SR_[\w.]+)\b"/>
        <RegExpr String="(?:BRA|BRX|CALL|RET|EXIT|BSSY|BSYNC|BREAK)\b" attribute="Flow"/>
        <RegExpr String="[A-Z][A-Z0-9_]+" attribute="Instruction"/>
        <RegExpr String="\.L_\w+|\S+:$" attribute="Label"/>
        <RegExpr String="\.\w+" attribute="Qualifier"/>
        <RegExpr String="\d[\w.]*" attribute="Number"/>
        <DetectIdentifier/>
      </context>
    </contexts>
    <itemDatas>
      <itemData name="Text" defStyleNum="dsNormal"/>
      <itemData name="Address" defStyleNum="dsComment"/>
      <itemData name="Flow" defStyleNum="dsControlFlow"/>
      <itemData name="Instruction" defStyleNum="dsKeyword"/>
      <itemData name="Number" defStyleNum="dsDecVal"/>
      <itemData name="Guard" defStyleNum="dsSpecialString"/>
      <itemData name="Label" defStyleNum="dsExtension" bold="0"/>
      <itemData name="Qualifier" defStyleNum="dsAttribute"/>
    </itemDatas>
  </highlighting>
</language>
